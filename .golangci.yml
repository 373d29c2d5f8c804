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
        # The layers of the architecture page, bottom up. Each may import the packages that it lists, and no
        # other of this module. A final $ leaves out the packages below one.
        ground:
          list-mode: lax
          files: ["**/internal/addfiles/{avrofile,cache,column,engines,location,retry,spill,vector}/*.go", "!$test"]
          deny: &upward
            - pkg: terraform.local/terraform-provider-iceberg
              desc: data runs one way, and imports point against it
        finding:
          list-mode: lax
          files: ["**/internal/addfiles/finding/*.go", "!$test"]
          deny: *upward
          allow:
            - &spill terraform.local/terraform-provider-iceberg/internal/addfiles/spill$
        format:
          list-mode: lax
          files: ["**/internal/addfiles/{format,format/avro,format/orc,format/parquet,format/parquet/values,format/parquet/records,format/detect}/*.go", "!$test"]
          deny: *upward
          allow:
            - &avrofile terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile$
            - &column terraform.local/terraform-provider-iceberg/internal/addfiles/column$
            - &engines terraform.local/terraform-provider-iceberg/internal/addfiles/engines$
            - &finding terraform.local/terraform-provider-iceberg/internal/addfiles/finding$
            - &format terraform.local/terraform-provider-iceberg/internal/addfiles/format
        evolve-entry:
          list-mode: lax
          files: ["**/internal/addfiles/{evolve,entry}/*.go", "!$test"]
          deny: *upward
          allow:
            - terraform.local/terraform-provider-iceberg/internal/addfiles/source$
            - *column
            - *finding
            - *format
            - &location terraform.local/terraform-provider-iceberg/internal/addfiles/location$
        convert:
          list-mode: lax
          files: ["**/internal/addfiles/convert/*.go", "!$test"]
          deny: *upward
          allow: [*column, *engines, *finding, *format]
        manifest:
          list-mode: lax
          files: ["**/internal/addfiles/manifest/*.go", "!$test"]
          deny: *upward
          allow:
            - *avrofile
            - *column
            - &entry terraform.local/terraform-provider-iceberg/internal/addfiles/entry$
            - *format
        store-property:
          list-mode: lax
          files: ["**/internal/addfiles/{store,property}/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *location
            - &retry terraform.local/terraform-provider-iceberg/internal/addfiles/retry$
        catalog:
          list-mode: lax
          files: ["**/internal/addfiles/catalog/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *location
            - *retry
            - &property terraform.local/terraform-provider-iceberg/internal/addfiles/property$
            - &store terraform.local/terraform-provider-iceberg/internal/addfiles/store$
        source:
          list-mode: lax
          files: ["**/internal/addfiles/{source,source/route,source/sparkschema}/*.go", "!$test"]
          deny: *upward
          allow: [*column, *finding, *location, *spill, &vector terraform.local/terraform-provider-iceberg/internal/addfiles/vector$]
        sources:
          list-mode: lax
          files: ["**/internal/addfiles/source/listing/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *location
            - *spill
            - *store
            - &source terraform.local/terraform-provider-iceberg/internal/addfiles/source$
            - &route terraform.local/terraform-provider-iceberg/internal/addfiles/source/route$
        logs:
          list-mode: lax
          files: ["**/internal/addfiles/source/{delta,streaming,logfile}/*.go", "!$test"]
          deny: *upward
          allow:
            - *column
            - *finding
            - *location
            - *spill
            - *store
            - *source
            - *vector
            - terraform.local/terraform-provider-iceberg/internal/addfiles/format/parquet/records$
            - terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile$
            - terraform.local/terraform-provider-iceberg/internal/addfiles/source/sparkschema$
        metastore:
          list-mode: lax
          files: ["**/internal/addfiles/source/{metastore,metastore/hive,metastore/glue}/*.go", "!$test"]
          deny: *upward
          allow:
            - *column
            - *finding
            - *location
            - *retry
            - *spill
            - *store
            - *source
            - *route
            - terraform.local/terraform-provider-iceberg/internal/addfiles/source/listing$
            - terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore$
            - terraform.local/terraform-provider-iceberg/internal/addfiles/source/sparkschema$
        history:
          list-mode: lax
          files: ["**/internal/addfiles/history/*.go", "!$test"]
          deny: *upward
          allow:
            - terraform.local/terraform-provider-iceberg/internal/addfiles/source$
            - &cache terraform.local/terraform-provider-iceberg/internal/addfiles/cache$
            - *finding
            - *location
            - &manifest terraform.local/terraform-provider-iceberg/internal/addfiles/manifest$
            - *spill
        diff:
          list-mode: lax
          files: ["**/internal/addfiles/diff/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *location
            - *spill
            - *source
            - &history terraform.local/terraform-provider-iceberg/internal/addfiles/history$
        follow:
          list-mode: lax
          files: ["**/internal/addfiles/follow/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *location
            - *spill
            - *source
            - *history
            - &diff terraform.local/terraform-provider-iceberg/internal/addfiles/diff$
        inspect:
          list-mode: lax
          files: ["**/internal/addfiles/inspect/*.go", "!$test"]
          deny: *upward
          allow:
            - terraform.local/terraform-provider-iceberg/internal/addfiles/vector$
            - *cache
            - *finding
            - *format
            - *location
            - *spill
            - *store
            - *diff
        overlay:
          list-mode: lax
          files: ["**/internal/addfiles/overlay/*.go", "!$test"]
          deny: *upward
          allow: [*finding, *spill, *source, *history, *diff, terraform.local/terraform-provider-iceberg/internal/addfiles/inspect$]
        verify:
          list-mode: lax
          files: ["**/internal/addfiles/verify/*.go", "!$test"]
          deny: *upward
          allow:
            - *column
            - *entry
            - *finding
            - *format
            - *manifest
            - *spill
            - *history
            - terraform.local/terraform-provider-iceberg/internal/addfiles/inspect$
        audit:
          list-mode: lax
          files: ["**/internal/addfiles/audit/*.go", "!$test"]
          deny: *upward
          allow:
            - terraform.local/terraform-provider-iceberg/internal/addfiles/vector$
            - *column
            - *engines
            - *entry
            - *finding
            - *format
            - *location
            - *manifest
            - *spill
            - *store
            - *source
            - *route
            - *history
            - *diff
            - terraform.local/terraform-provider-iceberg/internal/addfiles/inspect$
            - &verify terraform.local/terraform-provider-iceberg/internal/addfiles/verify$
            - terraform.local/terraform-provider-iceberg/internal/addfiles/evolve$
            - &convert terraform.local/terraform-provider-iceberg/internal/addfiles/convert$
        plan:
          list-mode: lax
          files: ["**/internal/addfiles/plan/*.go", "!$test"]
          deny: *upward
          allow:
            - *column
            - *engines
            - *entry
            - &evolve terraform.local/terraform-provider-iceberg/internal/addfiles/evolve$
            - *finding
            - *format
            - *location
            - *spill
            - *source
            - *route
            - *manifest
            - &follow terraform.local/terraform-provider-iceberg/internal/addfiles/follow$
            - *history
            - *diff
            - &inspect terraform.local/terraform-provider-iceberg/internal/addfiles/inspect$
            - *verify
            - *convert
        report:
          list-mode: lax
          files: ["**/internal/addfiles/report/*.go", "!$test"]
          deny: *upward
          allow:
            - *column
            - *evolve
            - *finding
            - *format
            - *spill
            - &plan terraform.local/terraform-provider-iceberg/internal/addfiles/plan$
        review:
          list-mode: lax
          files: ["**/internal/addfiles/review/*.go", "!$test"]
          deny: *upward
          allow:
            - *finding
            - *location
            - *spill
            - *source
            - *history
            - *follow
            - *diff
            - *plan
            - &report terraform.local/terraform-provider-iceberg/internal/addfiles/report$
        commit:
          list-mode: lax
          files: ["**/internal/addfiles/commit/*.go", "!$test"]
          deny: *upward
          allow:
            - terraform.local/terraform-provider-iceberg/internal/addfiles/vector$
            - terraform.local/terraform-provider-iceberg/internal/addfiles/evolve$
            - *cache
            - &catalog terraform.local/terraform-provider-iceberg/internal/addfiles/catalog$
            - *column
            - *entry
            - *finding
            - *format
            - *location
            - *manifest
            - *retry
            - *spill
            - *history
            - *inspect
            - *plan
            - *verify
            - *convert
            - *store
        config:
          list-mode: lax
          files: ["**/internal/addfiles/config/*.go", "!$test"]
          deny: *upward
          allow: [*catalog, *column, *engines, *entry, *evolve, *finding, *format, *location, *property, *store, *spill, *source, *route, *history, *plan, *inspect, terraform.local/terraform-provider-iceberg/internal/addfiles/follow$]
        provider-imports:
          list-mode: lax
          files: ["**/internal/provider/*.go", "!$test"]
          deny: *upward
          allow:
            - terraform.local/terraform-provider-iceberg/internal/addfiles/audit$
            - &config terraform.local/terraform-provider-iceberg/internal/addfiles/config$
            - *cache
            - *evolve
            - *finding
            - *retry
            - *source
            - *route
            - *plan
            - *report
            - &review terraform.local/terraform-provider-iceberg/internal/addfiles/review$
            - terraform.local/terraform-provider-iceberg/internal/addfiles$
        engine:
          list-mode: lax
          files: ["**/internal/addfiles/*.go", "**/internal/addfiles/**/*.go", "!$test"]
          deny:
            - { pkg: github.com/hashicorp, desc: &terraform the engine knows nothing of Terraform }
            - { pkg: terraform.local/terraform-provider-iceberg/internal/provider, desc: *terraform }
        root:
          list-mode: lax
          files: ["**/internal/addfiles/*.go", "!$test"]
          deny:
            - { pkg: github.com/apache/iceberg-go, desc: the root only puts the stages in order }
            - { pkg: terraform.local/terraform-provider-iceberg/internal/laketest, desc: &fakes only tests use the rig and the fakes }
            - { pkg: terraform.local/terraform-provider-iceberg/internal/addfiles/store/, desc: *fakes }
            - { pkg: terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/, desc: *fakes }
        pure:
          list-mode: lax
          files:
            - "**/internal/addfiles/{avrofile,column,engines,location,finding,format,evolve,entry,manifest,source/route,source/sparkschema,diff,overlay,plan,review}/*.go"
            - "**/internal/addfiles/format/*/*.go"
            - "**/internal/addfiles/format/parquet/{values,records}/*.go"
            - "!$test"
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
