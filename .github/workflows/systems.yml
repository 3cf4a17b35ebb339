# Each system's wheel, and the tests on it. `.ci/run` is the whole check, and needs Debian.
name: systems
on: [push, pull_request]
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # The wheel is built on Python 3.11, so this tries it on a later one.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install uv "cibuildwheel==4.*"
      - run: cibuildwheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.system }}
          path: wheelhouse/*.whl
      - run: "uv pip install --system --only-binary :all: wheelhouse/*.whl"
      - run: whytree fit examples/weather_zh.csv --lang zh --picture 天气.png
      - run: uv pip install --system --group dev
      # With CI unset, a test that needs a browser, a font, a database or the shared tables skips.
      - run: env -u CI pytest -n auto

  # The source archive, installed as on a machine with no C compiler.
  source:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install uv && uv build --sdist
      - run: pip install dist/*.tar.gz
        env:
          CC: "false"
      - run: whytree fit examples/credit_synthetic.csv
