name: Test and build

on: [push, pull_request]

permissions:
  contents: read

jobs:
  app:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - run: ./run lint
        if: runner.os == 'Linux'
      - run: ./run test
      - run: ./run package
      - name: Try the build
        env:
          STRIVE_LIBRARY: ${{ runner.temp }}/library
        run: |
          dist/strive/strive import resources/sample.mbox
          dist/strive/strive label 1 action
          dist/strive/strive train
          dist/strive/strive ask "What did we decide about the Denver lease?" | grep Blake
      # An uploaded folder would lose its links and executable bits.
      - run: tar -czf strive.tar.gz -C dist .
      - uses: actions/upload-artifact@v7
        with:
          name: strive-${{ runner.os }}
          path: strive.tar.gz
