# The wheel on each system, with no compiler. `.ci/run` is the whole check, and needs Debian.
name: systems
on: [push, pull_request]
permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install uv && uv build --wheel
      - run: "uv pip install --system --only-binary :all: dist/*.whl"
      - run: whytree fit examples/weather_zh.csv --lang zh --picture 天气.png
      - run: uv pip install --system --group dev
      # With CI unset, a test that needs a browser, a font, a database or the shared tables skips.
      - run: env -u CI pytest -n auto
