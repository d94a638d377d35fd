"""Loaded by `presil run --gdb`: hides register traps, and stops at findings in the user's frame."""

from __future__ import annotations

import os
import re
import struct
from typing import Iterator, Optional, cast

import gdb

PREFIX = "PRESIL_GDB_"
FINDING = "presil_debug_finding"
KERNEL_ENTRY = "run_task"  # of presil::mlu::Core; line tables give it without its class
IDENTITY_OFFSET = 56  # in CoreState of models/mlu/isa/kernel_abi.h
MEMORY_CORE = 0x80
STEPPING_COMMANDS = ("next", "step", "until", "finish", "nexti", "stepi")


def is_presils(frame: gdb.Frame) -> bool:
    library = gdb.solib_name(int(frame.pc())) or ""
    return os.path.basename(os.path.realpath(library)).startswith(("libpresil", "libcnrt"))


def frames() -> Iterator[gdb.Frame]:
    frame: Optional[gdb.Frame] = gdb.newest_frame()
    while frame is not None:
        yield frame
        frame = frame.older()


def users_frame() -> Optional[gdb.Frame]:
    """The innermost frame of the program's own code."""
    for frame in frames():
        in_libc = (gdb.solib_name(int(frame.pc())) or "").endswith("/libc.so.6")
        if frame.type() != gdb.SIGTRAMP_FRAME and not in_libc and not is_presils(frame):
            return frame
    return None


def guilty_frame() -> Optional[gdb.Frame]:
    """The same, but past the standard library and the host runtime if it can be."""
    frame = innermost = users_frame()
    while frame is not None:
        source = frame.find_sal().symtab
        if source and not os.path.normpath(source.filename).startswith(("/usr/include/", "presil/host/")):
            return frame
        frame = frame.older()
    return innermost


def resume_address(frame: gdb.Frame) -> int:
    """Where the frame goes on. presil's handler carries a trapped instruction out itself."""
    address, newer = int(frame.pc()), frame.newer()
    if newer is None or newer.type() != gdb.SIGTRAMP_FRAME:
        return address
    return address + cast(int, frame.architecture().disassemble(address)[0]["length"])


def say_core() -> None:
    """Names the MLU core whose kernel is on the stack, if one is."""
    try:
        if not any(KERNEL_ENTRY in (frame.name() or "") and is_presils(frame) for frame in frames()):
            return
        core = int(gdb.parse_and_eval("*(long*) &presil_mlu_core"))
        identity = gdb.selected_inferior().read_memory(core + IDENTITY_OFFSET, 48)
    except gdb.error:
        return
    task, *_, core_id, _, cluster, clusters = struct.unpack("12i", identity)
    if clusters == 0:
        gdb.write(f"presil: in task {task}\n")
    elif core_id == MEMORY_CORE:
        gdb.write(f"presil: in the memory core of cluster {cluster} (beside task {task})\n")
    else:
        gdb.write(f"presil: in task {task} (cluster {cluster}, core {core_id})\n")


class IsTrap(gdb.Function):
    """$presil_trap(): is the fault on an address that presil protects?"""

    def __init__(self) -> None:
        super().__init__("presil_trap")
        self.bounds: Optional[int] = None  # their address, which is slow to look up
        gdb.events.new_objfile.connect(self.forget)

    def forget(self, _event: object) -> None:
        self.bounds = None

    def invoke(self, *arguments: gdb.Value) -> bool:
        address, code = arguments
        try:
            self.bounds = self.bounds or int(gdb.parse_and_eval("(long) &presil_trap_bounds"))
        except gdb.error:
            return False
        low, high = struct.unpack("QQ", gdb.selected_inferior().read_memory(self.bounds, 16))
        return bool(int(code) > 0 and low <= int(address) < high)


class FindingStop(gdb.Breakpoint):
    def __init__(self) -> None:
        super().__init__(FINDING, internal=True)
        self.silent = True


class Stepping:
    """Finishes a step that ended inside presil, as one over a register access does."""

    def __init__(self) -> None:
        self.command = ""
        self.interrupted = False

    def on_stop(self, event: object) -> None:
        hit = getattr(event, "breakpoints", [])
        finding = any(isinstance(point, FindingStop) for point in hit)
        self.interrupted = finding or hasattr(event, "stop_signal")
        self.interrupted |= any(point.visible for point in hit)
        frame = guilty_frame() if finding else None
        if frame is not None:
            frame.select()
            gdb.write("presil: stopped at the finding above\n")
            gdb.execute("frame")
        if self.interrupted:
            say_core()

    def may_go_on(self) -> bool:
        return gdb.selected_thread() is not None and not self.interrupted

    def run_to(self, address: int) -> None:
        stop = gdb.Breakpoint(f"*{address}", internal=True)
        stop.thread = gdb.selected_thread().global_num
        stop.silent = True
        try:
            gdb.execute("continue")
        finally:
            stop.delete()

    def finish(self) -> None:
        command, self.interrupted, moved = self.command, False, False
        while command and self.may_go_on() and is_presils(gdb.newest_frame()):
            frame = users_frame()
            if frame is None or (not moved and gdb.newest_frame().name() == FINDING):
                break
            moved = True
            line = frame.find_sal().line
            self.run_to(resume_address(frame))
            same_line = self.may_go_on() and gdb.newest_frame().find_sal().line == line
            unfinished = same_line or (command == "finish" and self.may_go_on())
            if unfinished and not command.endswith("i"):
                gdb.execute(f"with suppress-cli-notifications on -- {command}")
        self.command = ""
        if moved and self.may_go_on():
            gdb.execute("frame")


def set_up() -> None:
    for name, value in os.environ.items():
        if name.startswith(PREFIX):
            gdb.execute(f"unset environment {name}")
            gdb.execute(f"set environment {name[len(PREFIX):]}={value}")
    # The host runtime's sources. Unless it is quoted, gdb splits a folder's name at its spaces.
    share = os.path.dirname(os.path.dirname(__file__))
    gdb.execute('directory "' + re.sub(r'(["\\])', r"\\\1", share) + '"', to_string=True)
    gdb.execute("set print thread-events off")  # presil has a thread of its own in the program
    IsTrap()
    gdb.execute("catch signal SIGSEGV", to_string=True)
    gdb.execute("condition $bpnum !$presil_trap($_siginfo._sifields._sigfault.si_addr, $_siginfo.si_code)")
    gdb.execute("with breakpoint pending on -- python FindingStop()", to_string=True)
    gdb.events.stop.connect(stepping.on_stop)
    for command in STEPPING_COMMANDS:
        gdb.execute(f"define hook-{command}\npython stepping.command = '{command}'\nend")
    gdb.execute("define hook-stop\npython stepping.finish()\nend")
    gdb.write("presil: set breakpoints if you like, then type `run`\n")


stepping = Stepping()
set_up()
