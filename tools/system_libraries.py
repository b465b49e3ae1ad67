"""The Linux libraries that bpy needs and a machine with no desktop lacks. Run, it prints their Debian packages."""

import ctypes
import os
import subprocess
import sys

FOR_BLENDER = {
    "libX11.so.6": "libx11-6",
    "libXext.so.6": "libxext6",
    "libXfixes.so.3": "libxfixes3",
    "libXi.so.6": "libxi6",
    "libXrender.so.1": "libxrender1",
    "libXxf86vm.so.1": "libxxf86vm1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libSM.so.6": "libsm6",
    "libICE.so.6": "libice6",
    "libGL.so.1": "libgl1",
    "libgomp.so.1": "libgomp1",
}
FOR_EEVEE = ("libegl1", "libegl-mesa0", "libgl1-mesa-dri", "libopengl0")
# In a process of its own, since a broken driver can abort.
_OPEN_A_DISPLAY = """
import ctypes, sys
ctypes.CDLL("libOpenGL.so.0")
egl = ctypes.CDLL("libEGL.so.1")
egl.eglGetDisplay.restype = ctypes.c_void_p
sys.exit(not egl.eglInitialize(ctypes.c_void_p(egl.eglGetDisplay(None)), None, None))
"""


def _remedy(packages):
    return f"On Debian or Ubuntu, run: sudo apt-get install {' '.join(packages)}"


def _loads(library):
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def why_no_blender():
    """Empty if nothing is missing."""
    missing = [library for library in FOR_BLENDER if sys.platform == "linux" and not _loads(library)]
    if not missing:
        return ""
    return f"Blender needs {', '.join(missing)}, which this machine lacks. {_remedy(map(FOR_BLENDER.get, missing))}"


def why_no_eevee():
    if sys.platform != "linux":
        return ""
    environment = {"EGL_PLATFORM": "surfaceless", **os.environ}
    trial = subprocess.run([sys.executable, "-c", _OPEN_A_DISPLAY], env=environment, capture_output=True, check=False)
    return f"EEVEE needs EGL and a driver for it, which this machine lacks. {_remedy(FOR_EEVEE)}" * bool(
        trial.returncode
    )


if __name__ == "__main__":
    print(*FOR_BLENDER.values(), *FOR_EEVEE)
