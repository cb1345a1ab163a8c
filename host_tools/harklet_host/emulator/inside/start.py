"""What the virtual board runs at reset. This folder is MicroPython code, for its unix port."""

# mypy: ignore-errors

import builtins
import os
import sys

import micropython
import vfs
import virtual_clock
import virtual_i2s
import virtual_machine
import virtual_memory
import virtual_neopixel
import virtual_network
import virtual_ntptime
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


def provide(name: str, module: object) -> None:
    """Unless the board has a file of that name, such as a test's own stand-in."""
    files = os.listdir()
    files += os.listdir("lib") if "lib" in files else []
    if name not in [file.split(".")[0] for file in files]:
        sys.modules[name] = module


for module, replaced in virtual_clock.REPLACEMENTS + virtual_memory.REPLACEMENTS:
    Module(module, **replaced)
Module(os, uname=Uname, sync=lambda: None)
Module(micropython, kbd_intr=virtual_repl.kbd_intr)
sys.modules["machine"] = virtual_machine
sys.modules["harklet.capture_adc"] = virtual_i2s.Analogue
builtins.print = virtual_repl.print_cooked
mount_storage()
provide("neopixel", virtual_neopixel)
if config["wifi"]:
    provide("network", virtual_network)
    provide("ntptime", virtual_ntptime)
virtual_memory.begin()
sys.exit(virtual_repl.serve(Uname))
