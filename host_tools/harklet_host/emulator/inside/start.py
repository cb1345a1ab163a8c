"""What the virtual board runs at reset. This folder is MicroPython code, for its unix port."""

# mypy: ignore-errors

import builtins
import os
import sys

import micropython
import vfs
import virtual_clock
import virtual_machine
import virtual_repl
from virtual_host import config
from virtual_storage import chip


class Module:
    """A built-in module, with some of its names replaced."""

    def __init__(self, module: object, **replaced: object) -> None:
        for name in dir(module):
            if not name.startswith("__"):
                setattr(self, name, getattr(module, name))
        for name, value in replaced.items():
            setattr(self, name, value)
        sys.modules[module.__name__] = sys.modules["u" + module.__name__] = self


class Uname:
    sysname = nodename = config["port"]
    release = version = ".".join(str(part) for part in sys.implementation.version[:3])
    machine = config["machine"]


def mount_storage() -> None:
    kind = vfs.VfsFat if config["port"] == "stm32" else vfs.VfsLfs2
    try:
        filesystem = kind(chip)
        filesystem.statvfs("/")
    except OSError:
        kind.mkfs(chip)
        filesystem = kind(chip)
    root = "/flash" if config["port"] == "stm32" else "/"
    vfs.umount("/")
    vfs.mount(filesystem, root)
    os.chdir(root)
    sys.path[:] = ["", ".frozen", root.rstrip("/") + "/lib"]


for module, replaced in virtual_clock.REPLACEMENTS:
    Module(module, **replaced)
Module(os, uname=Uname, sync=lambda: None)
Module(micropython, kbd_intr=virtual_repl.kbd_intr)
sys.modules["machine"] = virtual_machine
builtins.print = virtual_repl.print_cooked
mount_storage()
sys.exit(virtual_repl.serve(Uname))
