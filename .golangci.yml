version: "2"

run:
  allow-serial-runners: true

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nilnesserr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign

  exclusions:
    presets: [std-error-handling]

  settings:
    gocognit:
      min-complexity: 35
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: error-return
        - name: exported
          arguments: [disableChecksOnMethods, disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-naming
    depguard:
      rules:
        # The layers of the architecture page, bottom up. Each may import those before it, and no other
        # package of this module.
        finding-column-avrofile-cache:
          list-mode: lax
          files: ["**/internal/addfiles/{finding,column,avrofile,cache}/*.go", "!$test"]
          deny: &upward
            - pkg: terraform.local/terraform-provider-iceberg
              desc: imports point down only
        route-footer:
          list-mode: lax
          files: ["**/internal/addfiles/{location,footer,source/route}/*.go", "!$test"]
          deny: *upward
          allow:
            - &finding terraform.local/terraform-provider-iceberg/internal/addfiles/finding
            - &column terraform.local/terraform-provider-iceberg/internal/addfiles/column
            - &avrofile terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile
            - &cache terraform.local/terraform-provider-iceberg/internal/addfiles/cache
        store-evolve-entry:
          list-mode: lax
          files: ["**/internal/addfiles/{store,evolve,entry}/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *column
            - *avrofile
            - *cache
            - &route terraform.local/terraform-provider-iceberg/internal/addfiles/source/route
            - &footer terraform.local/terraform-provider-iceberg/internal/addfiles/footer
        manifest:
          list-mode: lax
          files: ["**/internal/addfiles/manifest/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *column
            - *avrofile
            - *cache
            - *route
            - *footer
            - &store terraform.local/terraform-provider-iceberg/internal/addfiles/store
            - &evolve terraform.local/terraform-provider-iceberg/internal/addfiles/evolve
            - &entry terraform.local/terraform-provider-iceberg/internal/addfiles/entry
        plan:
          list-mode: lax
          files: ["**/internal/addfiles/plan/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *column
            - *avrofile
            - *cache
            - *route
            - *footer
            - *store
            - *evolve
            - *entry
            - &manifest terraform.local/terraform-provider-iceberg/internal/addfiles/manifest
        catalog:
          list-mode: lax
          files: ["**/internal/addfiles/catalog/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *column
            - *avrofile
            - *cache
            - *route
            - *footer
            - *store
            - *evolve
            - *entry
            - *manifest
            - &plan terraform.local/terraform-provider-iceberg/internal/addfiles/plan
        commit:
          list-mode: lax
          files: ["**/internal/addfiles/commit/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *column
            - *avrofile
            - *cache
            - *route
            - *footer
            - *store
            - *evolve
            - *entry
            - *manifest
            - *plan
            - &catalog terraform.local/terraform-provider-iceberg/internal/addfiles/catalog
        engine:
          list-mode: lax
          files: ["**/internal/addfiles/*.go", "**/internal/addfiles/**/*.go", "!$test"]
          deny:
            - pkg: github.com/hashicorp
              desc: the engine knows nothing of Terraform
            - pkg: terraform.local/terraform-provider-iceberg/internal/provider
              desc: the engine knows nothing of Terraform
            - pkg: terraform.local/terraform-provider-iceberg/internal/laketest
              desc: only tests use the test rig
        pure:
          list-mode: lax
          files: ["**/internal/addfiles/{finding,column,avrofile,route,footer,evolve,entry,manifest,plan}/*.go", "!$test"]
          deny:
            - { pkg: context, desc: &pure a pure package does no I/O and waits for nothing }
            - { pkg: os, desc: *pure }
            - { pkg: net$, desc: *pure }
            - { pkg: net/http, desc: *pure }
            - { pkg: database/sql, desc: *pure }
            - { pkg: github.com/apache/iceberg-go/io, desc: *pure }
            - { pkg: github.com/apache/iceberg-go/catalog, desc: *pure }
            - { pkg: *store, desc: *pure }
            - { pkg: *cache, desc: *pure }
        provider:
          list-mode: lax
          files: ["**/internal/provider/*.go", "!$test"]
          deny:
            - pkg: github.com/apache/iceberg-go
              desc: Iceberg logic belongs in internal/addfiles
            - pkg: terraform.local/terraform-provider-iceberg/internal/addfiles/commit
              desc: commits pass the gate in internal/addfiles
            - pkg: terraform.local/terraform-provider-iceberg/internal/laketest
              desc: only tests use the test rig
        rig:
          list-mode: lax
          files: ["**/internal/{laketest,rig}/*.go", "**/internal/{laketest,rig}/**/*.go"]
          deny:
            - pkg: terraform.local/terraform-provider-iceberg/internal/addfiles
              desc: &judge what judges the product must not depend on it
            - pkg: terraform.local/terraform-provider-iceberg/internal/provider
              desc: *judge
        no-test-code:
          list-mode: lax
          files: ["**/internal/{rig,demo}/*.go", "**/internal/rig/**/*.go", "**/bench/*.go", "**/bench/**/*.go", "!$test"]
          deny:
            - { pkg: testing, desc: &programs the demo and the benchmark import no test code }
            - { pkg: terraform.local/terraform-provider-iceberg/internal/laketest, desc: *programs }
