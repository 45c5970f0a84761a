# Each provider is replaced by a subclass that hands local paths to the original.
- id: fs-sandbox
  disabled: true
- id: bash-sandbox
  # Hidden, not disabled: the Settings page offers the shell's limits only while this row runs.
  isolate:
    shell: true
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
      config: !!js "[...ctx.loader.entries()].find((row) => row.options.id === 'fs-sandbox')?.options.config"
    - id: farhand-subprocess
      name: dsh-farhand/subprocess
    - id: farhand-shell
      name: dsh-farhand/shell
      disabled: !!js process.platform === 'win32'
    - id: farhand-shell-settings
      name: dsh-farhand/shell-settings
      config: {row: bash-sandbox}
      disabled: !!js process.platform === 'win32'
    # On Windows the harness's shell is PowerShell. These give it a second one, for servers alone.
    - id: farhand-remote-shell
      name: dsh-farhand/remote-shell
      disabled: !!js process.platform !== 'win32'
      isolate: {shell: farhand}
    - id: farhand-remote-shell-settings
      name: dsh-farhand/shell-settings
      config: {row: pwsh-sandbox}
      disabled: !!js process.platform !== 'win32'
      isolate: {shell: farhand}
    - id: farhand-tool-bash
      name: '@deepseek-ai/dsh-tool-bash'
      disabled: !!js process.platform !== 'win32'
      isolate: {shell: farhand}
    - id: farhand
      name: dsh-farhand
