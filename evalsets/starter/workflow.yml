# Fails when an architecture spends too much of its output on routing. It uses the ideal model,
# so it needs no key and costs nothing.
#
# archlab is not on PyPI. Set the repository variable ARCHLAB_SOURCE to its git URL, in the form
# git+https://HOST/OWNER/archlab.git@COMMIT
#
# GitHub reads workflows only at a repository's root. If the eval set is in a subfolder, move this
# file to .github/workflows/ there, and give that subfolder to --evalset.
name: archlab

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Install what your tools import here too.
      - name: Install archlab
        env:
          ARCHLAB_SOURCE: ${{ vars.ARCHLAB_SOURCE }}
        run: pip install "${ARCHLAB_SOURCE:?Set the repository variable ARCHLAB_SOURCE}"
      - run: archlab compare --evalset . --out runs/ci
      - run: archlab gate runs/ci --arch handoffs
