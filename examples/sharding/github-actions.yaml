name: register
on:
  schedule:
    - cron: "0 * * * *"
concurrency: register

jobs:
  shard:
    runs-on: ubuntu-latest
    container: registry.example.com/register-lake
    strategy:
      fail-fast: false
      matrix:
        index: [0, 1, 2, 3]
    env:
      TF_VAR_shard_index: ${{ matrix.index }}
      TF_VAR_shard_count: ${{ strategy.job-total }}
    steps:
      - run: terraform -chdir=/config apply -input=false -auto-approve
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: errors-${{ matrix.index }}
          path: /config/errors.jsonl
