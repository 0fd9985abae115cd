"""Runs vivid_checks.py on a real V4L2 driver, in a virtual machine: python -m tests.harnesses.vivid [PYTEST ARGUMENTS]

It needs Debian's qemu-system-x86, busybox-static, cpio, kmod and v4l-utils, and no camera, KVM or root. The first run
unpacks Debian's kernel into runs/vivid. The machine has no network, and can write only to that folder's `out`.
"""

import compileall
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from .checkout import ROOT, copy_checkout

HOME = ROOT / "runs" / "vivid"
KERNEL, COPY, OUT = HOME / "kernel", HOME / "checkout", HOME / "out"
# Compiling under emulation would take many minutes, so the host does it, for no particular processor.
CACHES = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(OUT / "numba"), "PYTHONDONTWRITEBYTECODE": ""}
PYTEST = "--noconftest --disable-plugin-autoload -p pytest_timeout -p no:cacheprovider --timeout=900 -v --color=no"
# With icount its clock counts instructions, so the driver's timing does not depend on how busy the host is.
MACHINE = "-accel tcg -icount shift=0 -cpu Nehalem -m 4G -nic none -display none -serial stdio -no-reboot"
INIT = """#!/busybox sh
for kind in proc:/proc sysfs:/sys devtmpfs:/dev; do /busybox mount -t ${{kind%:*}} none ${{kind#*:}}; done
for module in /modules/*.ko; do /busybox insmod $module; done
{mounts}
cd {root} && PATH=/usr/bin:/usr/sbin HOME=/tmp {command}
echo $? > {out}/status
/busybox poweroff -f
"""


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def unpack_kernel():
    """Returns its version."""
    if not KERNEL.exists():
        needs = output("apt-cache", "depends", "linux-image-amd64", text=True).split()
        package = needs[needs.index("Depends:") + 1]
        output("apt-get", "download", package, cwd=HOME)
        output("dpkg-deb", "--extract", archive := next(HOME.glob(f"{package}_*.deb")), KERNEL)
        archive.unlink()
        output("/sbin/depmod", "--basedir", KERNEL, package.removeprefix("linux-image-"))
    return next((KERNEL / "lib" / "modules").iterdir()).name


def make_initrd(version, shares, command):
    tree = HOME / "initrd"
    shutil.rmtree(tree, ignore_errors=True)
    for name in ("modules", "proc", "sys", "dev", "tmp"):
        (tree / name).mkdir(parents=True)
    for name in ("bin", "lib", "lib64"):
        (tree / name).symlink_to(f"usr/{name}")
    shutil.copy(shutil.which("busybox"), tree)
    wanted = "virtio_pci", "9pnet_virtio", "9p", "vivid"
    listed = output("/sbin/modprobe", "-a", "-d", KERNEL, "-S", version, "--show-depends", *wanted, text=True)
    modules = dict.fromkeys(Path(line.split()[1]) for line in listed.splitlines() if line.startswith("insmod"))
    for place, module in enumerate(modules):  # the checks load vivid themselves
        shutil.copy(module, tree / ("vivid.ko" if module.stem == "vivid" else f"modules/{place:02}.ko"))
    mount = "/busybox mkdir -p {1} && /busybox mount -t 9p -o trans=virtio,msize=512000,cache=loose share{0} {1}"
    mounts = "\n".join(mount.format(number, shlex.quote(str(path))) for number, path in enumerate(shares))
    places = {"root": shlex.quote(str(COPY)), "out": shlex.quote(str(OUT))}
    (tree / "init").write_text(INIT.format(mounts=mounts, command=command, **places))
    (tree / "init").chmod(0o755)
    names = "\n".join(str(path.relative_to(tree)) for path in sorted(tree.rglob("*")))
    (HOME / "initrd.cpio").write_bytes(output("cpio", "-o", "-H", "newc", "--quiet", cwd=tree, input=names.encode()))
    return HOME / "initrd.cpio"


def main(arguments):
    OUT.mkdir(parents=True, exist_ok=True)
    (OUT / "status").unlink(missing_ok=True)
    version = unpack_kernel()
    copy_checkout(COPY)
    warming = "-m", "tests.harnesses.vivid_checks"
    subprocess.run([sys.executable, *warming], env=os.environ | CACHES, cwd=COPY, check=True)
    compileall.compile_dir(COPY, quiet=1)

    shares = [*sorted({Path("/usr"), Path(sys.base_prefix), Path(sys.prefix), ROOT}), OUT]
    checks = "tests/harnesses/vivid_checks.py", f"--basetemp={OUT}/files", *PYTEST.split(), *arguments
    settings = (f"{name}={value}" for name, value in CACHES.items())
    command = shlex.join(["env", *settings, sys.executable, "-m", "pytest", *checks])
    machine = MACHINE.split()
    for number, path in enumerate(shares):
        access = "" if path == OUT else ",readonly=on"
        machine += "-virtfs", f"local,path={path},mount_tag=share{number},security_model=none,multidevs=remap{access}"
    boot = "-kernel", KERNEL / "boot" / f"vmlinuz-{version}", "-initrd", make_initrd(version, shares, command)
    command_line = "-append", "console=ttyS0 quiet panic=-1"
    subprocess.run(["qemu-system-x86_64", *machine, *boot, *command_line], stdin=subprocess.DEVNULL, check=True)
    return int((OUT / "status").read_text())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
