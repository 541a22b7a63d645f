name: explore

on:
  schedule:
    - cron: '41 1 * * *'
  workflow_dispatch:

permissions:
  contents: read

env:
  PODPROOF_CACHE: /tmp/podproof-cache

jobs:
  explore:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ env.PODPROOF_CACHE }}/programs
          key: explore-${{ runner.arch }}-${{ hashFiles('clusters/programs.yaml') }}
          restore-keys: explore-${{ runner.arch }}-
      - name: Install what has no official download
        run: sudo apt-get update && sudo apt-get install --yes busybox-static iptables
      - name: Search with this night's seed
        env:
          GITHUB_TOKEN: ${{ github.token }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: >-
          sudo --preserve-env=GITHUB_TOKEN env "PATH=$PATH" "PODPROOF_CACHE=$PODPROOF_CACHE"
          node bin/podproof.js explore --provider native --budget 1h --seed "$GITHUB_RUN_ID" --shard "$SHARD"
          --baseline .github/explore-baseline.yaml --summary "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: explore-${{ matrix.shard }}
          path: reports/explore
          overwrite: true
