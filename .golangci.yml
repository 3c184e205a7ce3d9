version: "2"
linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
    - unparam
  exclusions:
    presets: [std-error-handling]
  settings:
    errcheck:
      # A lease goes with its process, whatever Release returns.
      exclude-functions: ["(*github.com/walle/walle/state.Lease).Release"]
    # The import rule: each area imports only those below it.
    depguard:
      rules:
        setup:
          files: ["**/cmd/internal/setup/**"]
          deny:
            - {pkg: github.com/walle/walle/cmd/internal/ops, desc: ops is above setup}
        agent:
          files: ["**/cmd/internal/agent/**"]
          deny:
            - {pkg: github.com/walle/walle/cmd/internal/ops, desc: ops is above agent}
            - {pkg: github.com/walle/walle/cmd/internal/setup, desc: setup is above agent}
        engine:
          files: ["**/cmd/internal/engine/**"]
          deny:
            - {pkg: github.com/walle/walle/cmd/internal/ops, desc: ops is above engine}
            - {pkg: github.com/walle/walle/cmd/internal/setup, desc: setup is above engine}
            - {pkg: github.com/walle/walle/cmd/internal/agent, desc: agent is above engine}
        model:
          files: ["**/cmd/internal/model/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/walle/walle/cmd/internal/model
            - github.com/walle/walle/state/breaker
            - github.com/walle/walle/spec$
          deny:
            - {pkg: github.com/walle/walle, desc: model is the lowest area}
            - {pkg: os, desc: model touches no disk or process}
            - {pkg: net, desc: model touches no network}
            - {pkg: syscall, desc: model touches no disk or process}
        state:
          files: ["${config-path}/state/**"]
          deny:
            - {pkg: github.com/walle/walle/cmd, desc: cmd is above state}
        spec:
          files: ["${config-path}/spec/**"]
          deny:
            - {pkg: github.com/walle/walle/cmd, desc: cmd is above spec}
            - {pkg: github.com/walle/walle/state, desc: state is above spec}
        shared:
          files: ["${config-path}/internal/**"]
          deny:
            - {pkg: github.com/walle/walle/cmd, desc: cmd is above internal}
            - {pkg: github.com/walle/walle/state, desc: state is above internal}
            - {pkg: github.com/walle/walle/spec, desc: spec is above internal}
        product:
          files: ["${config-path}/cmd/**", "${config-path}/spec/**", "${config-path}/state/**", "!$test"]
          deny:
            - {pkg: github.com/walle/walle/internal/etcdtest, desc: it is for tests alone}
            - {pkg: github.com/walle/walle/internal/mockapi, desc: it is for tests alone}
            - {pkg: github.com/walle/walle/internal/mockfeed, desc: it is for tests alone}
            - {pkg: github.com/walle/walle/internal/testenv, desc: it is for tests alone}
        schemas:
          files: ["${config-path}/schemas/**"]
          deny:
            - {pkg: github.com/walle/walle/cmd, desc: schemas is the bottom}
            - {pkg: github.com/walle/walle/state, desc: schemas is the bottom}
            - {pkg: github.com/walle/walle/spec, desc: schemas is the bottom}
formatters:
  enable: [gofmt]
