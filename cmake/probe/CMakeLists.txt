# Configures only where the package PACKAGE is installed. The scripts ask this before they install it.
cmake_minimum_required(VERSION 4.4)
project(probe CXX)
find_package(${PACKAGE} ${VERSION} REQUIRED)
