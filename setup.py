"""The checkout's root is the package, which setuptools cannot search by itself."""

from setuptools import find_packages, setup

setup(packages=["swashline", *(f"swashline.{name}" for name in find_packages(include=["addon*", "kernels*", "sim*"]))])
