# Each provider is replaced by a subclass that hands local paths to the original.
- id: fs-sandbox
  disabled: true
- id: bash-sandbox
  disabled: true
- id: subprocess
  # Always true. An expression is the only code that runs before the rows below it are imported.
  disabled: !!js >-
    (() => {
      try { process.getBuiltinModule('node:module').createRequire(ctx.baseUrl)('dsh-farhand/repair') } catch {}
      return true
    })()
- insert:
    - id: farhand-filesystem
      name: dsh-farhand/filesystem
    - id: farhand-subprocess
      name: dsh-farhand/subprocess
    - id: farhand-shell
      name: dsh-farhand/shell
      disabled: !!js process.platform === 'win32'
      config:
        timeoutMs: 60000
    - id: farhand
      name: dsh-farhand
