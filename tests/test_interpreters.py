import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "tools" / "interpreters.py"
VERSION = "{}.{}".format(*sys.version_info)


def find(folder, *versions):
    environment = {"PATH": str(folder), "PYENV_ROOT": str(folder)}
    return subprocess.run([sys.executable, SCRIPT, *versions], env=environment, capture_output=True, text=True)


def test_the_first_python_that_is_installed_is_found(tmp_path):
    (tmp_path / f"python{VERSION}").symlink_to(Path(sys.executable).resolve())
    assert Path(find(tmp_path, "3.2", VERSION).stdout.strip()).resolve() == Path(sys.executable).resolve()


def test_a_python_that_only_has_the_name_is_passed_over_and_the_message_says_what_to_install(tmp_path):
    (tmp_path / "python3.2").symlink_to(Path(sys.executable).resolve())
    result = find(tmp_path, "3.2")
    assert result.returncode == 1
    assert "uv python install 3.2" in result.stderr
