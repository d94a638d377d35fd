// The run's shared memory: who can reach it, when it goes, and that no limit on files applies.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/shm.h>
#include <unistd.h>

#include <csignal>

#include "sim/session/ring.h"
#include "sim/session/shared_log.h"
#include "testbench/support/run.h"
#include "util/os/error.h"

namespace presil::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

auto is_refused(const std::string& words) { return ThrowsMessage<Error>(HasSubstr(words)); }

// Runs the action in a child that is then killed.
template <typename Action>
void in_killed_child(Action action) {
  const pid_t child = fork();
  if (child == 0) {
    action();
    raise(SIGKILL);
  }
  EXPECT_EQ(wait_for(child), 128 + SIGKILL);
}

TEST(SharedSegment, GoesWithTheLastProcessEvenAfterAKill) {
  const SharedSegment answer = SharedSegment::create(sizeof(int));
  int& id = *static_cast<int*>(answer.data());
  id = -1;
  std::optional<SharedSegment> childs;
  in_killed_child([&] { id = childs.emplace(SharedSegment::create(100)).id(); });
  ASSERT_NE(id, -1);
  EXPECT_THAT([&] { SharedSegment::attach(id); }, is_refused("does not exist"));
}

TEST(SharedSegment, OfAnotherProgramOrPurposeIsRefused) {
  const int id = shmget(IPC_PRIVATE, 100, IPC_CREAT | 0600);
  EXPECT_THAT([&] { SharedSegment::attach(id); }, is_refused("another program"));
  shmctl(id, IPC_RMID, nullptr);
  const SharedSegment small = SharedSegment::create(100);
  EXPECT_THAT([&] { Ring{small.id()}; }, is_refused("not one of this run's"));
}

TEST(SharedLog, IsReachedOnlyByItsWholeNameAndWhileItsMakerLives) {
  std::optional<SharedLog> made(std::in_place);
  const std::string path = made->path();
  EXPECT_THAT(path, StartsWith(fmt::format("{}:", getpid())));
  made->append(Record::Type::board, "v2");
  SharedLog opened(path);
  EXPECT_EQ(opened.next(nullptr)->text(), "v2");
  EXPECT_TRUE(opened.maker_lives());
  EXPECT_THAT([&] { SharedLog{path + "0"}; }, is_refused("not that run's"));
  EXPECT_THAT([&] { SharedLog{"nonsense"}; }, is_refused("not the name of a run"));
  made.reset();
  EXPECT_FALSE(opened.maker_lives());
  EXPECT_THAT([&] { SharedLog{path}; }, is_refused("that run has ended"));
}

TEST(Ring, KeepsAWriteWholeAcrossItsEndAndKnowsWhenTheWriterHasGone) {
  Ring reader;
  EXPECT_FALSE(reader.writer_has_gone());
  std::optional<Ring> writer;
  in_killed_child([&] {
    writer.emplace(reader.id()).wrote(Ring::capacity - 2);
    if (reader.writer_has_gone() || writer->space_for(5) != nullptr) _exit(1);
    reader.consume(Ring::capacity - 2);
    writer->wrote(std::string_view("whole").copy(writer->space_for(5), 5));
  });
  EXPECT_EQ(reader.unread(), "whole");
  EXPECT_TRUE(reader.writer_has_gone());
}

// The limit applies to the files that capture the output too, so that goes through a pipe.
Output with_file_limit(int blocks, const std::string& script, const std::string& argument = "") {
  return capture({.argv = {"bash", "-o", "pipefail", "-c",
                           fmt::format("(ulimit -f {}; {}) 2>&1 | cat", blocks, script),
                           built("bin/presil"), argument}});
}

TEST(LimitOnFileSize, DoesNotStopRandomOperations) {
  for (const int blocks : {0, 1}) {
    const Output output = with_file_limit(blocks, R"("$0" random --board v2 --record /dev/null)");
    EXPECT_EQ(output.status, 0) << output;
    EXPECT_THAT(output.out, HasSubstr("ran 100 random operations"));
  }
}

TEST(LimitOnFileSize, DoesNotStopABangCProgramOrItsFindings) {
  const Scratch scratch;
  const std::string program = scratch.path("leak");
  const Output compiled = presil({"cc", "-o", program, scratch.write("leak.mlu", R"(
      #include <bang.h>
      __mlu_global__ void greet() { printf("hello\n"); }
      int main() {
        void* buffer = nullptr;
        cnrtMalloc(&buffer, 64);
        greet<<<cnrtDim3_t{1, 1, 1}, cnrtFuncTypeBlock, nullptr>>>();
        return cnrtSyncDevice();
      })")});
  ASSERT_EQ(compiled.status, 0) << compiled;
  for (const Output& output :
       {with_file_limit(0, R"("$1")", program),
        with_file_limit(0, R"("$0" run --profile -- "$1")", program),
        with_file_limit(1, R"("$0" run --profile -- sh -c 'ulimit -f 0; "$0"' "$1")", program)}) {
    EXPECT_EQ(output.status, 0) << output;
    EXPECT_THAT(output.out, AllOf(HasSubstr("hello"), HasSubstr("leak: a buffer of 64 bytes")));
  }
}

}  // namespace
}  // namespace presil::test
