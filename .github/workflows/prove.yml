name: prove

on:
  schedule:
    - cron: '23 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

env:
  PODPROOF_CACHE: /tmp/podproof-cache

jobs:
  prove:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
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
          key: prove-${{ runner.arch }}-${{ matrix.shard }}-${{ hashFiles('clusters/programs.yaml', 'suites/**') }}
          restore-keys: prove-${{ runner.arch }}-${{ matrix.shard }}-
      - name: Install what has no official download
        run: sudo apt-get update && sudo apt-get install --yes busybox-static iptables
      - name: Prove this shard's specs
        id: prove
        env:
          GITHUB_TOKEN: ${{ github.token }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: >-
          sudo --preserve-env=GITHUB_TOKEN env "PATH=$PATH" "PODPROOF_CACHE=$PODPROOF_CACHE"
          node bin/podproof.js prove --provider native --shard "$SHARD" --out reports/prove --summary "$GITHUB_STEP_SUMMARY"
      # A release that cannot be fetched skips its side too, and a proof would rot behind a green run.
      - name: Accept no skip but of kubelets 1.17 and 1.18, which need cgroup v1
        id: skips
        run: >-
          jq --exit-status 'all(.results[] | select(.verdict == "skipped" and .reason != "It names no mutant."); .proof.agent.kubelet.asked | test("^1[.]1[78][.]"))'
          reports/prove/results.json
      - name: Hold the clues of diagnose to these rounds' logs
        run: npm run prints -- reports/prove
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: prove-${{ matrix.shard }}
          path: reports/prove
          overwrite: true

  gallery:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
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
          key: gallery-${{ runner.arch }}-${{ hashFiles('clusters/programs.yaml') }}
          restore-keys: gallery-${{ runner.arch }}-
      - name: Install what has no official download
        run: sudo apt-get update && sudo apt-get install --yes busybox-static iptables
      - name: Catch every broken agent
        run: sudo env "PATH=$PATH" "PODPROOF_CACHE=$PODPROOF_CACHE" npm run test:gallery
      - name: Run the slow cluster tests
        if: ${{ !cancelled() }}
        run: sudo env "PATH=$PATH" "PODPROOF_CACHE=$PODPROOF_CACHE" npm run test:cluster-nightly
      - name: Run the machine provider's tests
        if: ${{ !cancelled() }}
        run: sudo env "PATH=$PATH" "PODPROOF_CACHE=$PODPROOF_CACHE" sh -c 'npm run test:machine && npm run test:machine-nightly'
