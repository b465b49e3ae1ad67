import pytest
from blender_scenes import opened


@pytest.fixture(autouse=True)
def _empty_scene(scene):
    """Every test of the add-on starts from one."""


@pytest.fixture
def tank(scene, tmp_path):
    return opened("version-1", tmp_path)


@pytest.fixture
def coast(scene, tmp_path):
    return opened("version-1-coast", tmp_path)
