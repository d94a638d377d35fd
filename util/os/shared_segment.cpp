#include "util/os/shared_segment.h"

#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "util/os/error.h"

namespace presil {
namespace {

void* map(int id, void* address, int flags) {
  void* const data = shmat(id, address, flags);
  if (data == MAP_FAILED) throw Error("cannot map shared memory: {}", std::strerror(errno));
  return data;
}

}  // namespace

SharedSegment SharedSegment::create(std::size_t bytes) {
  const int id = shmget(IPC_PRIVATE, bytes, IPC_CREAT | SHM_NORESERVE | S_IRUSR | S_IWUSR);
  if (id < 0) {
    throw Error("cannot make {} bytes of shared memory: {}. `ipcs -l` shows the system's limits",
                bytes, std::strerror(errno));
  }
  // Linux lets other processes attach a removed segment for as long as one has it attached.
  try {
    SharedSegment segment(id, map(id, nullptr, 0), bytes);
    shmctl(id, IPC_RMID, nullptr);
    return segment;
  } catch (const Error&) {
    shmctl(id, IPC_RMID, nullptr);
    throw;
  }
}

SharedSegment SharedSegment::attach(int id) {
  shmid_ds status{};
  if (shmctl(id, IPC_STAT, &status) != 0) {
    throw Error("shared memory segment {} {}", id,
                errno == EACCES ? "belongs to another user" : "does not exist");
  }
  const bool is_removed = (status.shm_perm.mode & SHM_DEST) != 0;
  if (!is_removed) throw Error("shared memory segment {} belongs to another program", id);
  return {id, map(id, nullptr, 0), status.shm_segsz};
}

SharedSegment::SharedSegment(SharedSegment&& other) noexcept
    : id_(other.id_), data_(std::exchange(other.data_, nullptr)), size_(other.size_) {}

SharedSegment& SharedSegment::operator=(SharedSegment&& other) noexcept {
  std::swap(id_, other.id_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  return *this;
}

SharedSegment::~SharedSegment() {
  if (data_ != nullptr) shmdt(data_);
}

void SharedSegment::map_at(void* address) const { map(id_, address, SHM_REMAP); }

std::size_t SharedSegment::mappings() const {
  shmid_ds status{};
  return shmctl(id_, IPC_STAT, &status) == 0 ? status.shm_nattch : 0;
}

}  // namespace presil
