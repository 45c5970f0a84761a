// The harness's packages exist only inside its runtime, and come with no types.
declare module "@deepseek-ai/dsh-fs-sandbox" {
  export const SandboxedFileSystem: new (...args: any[]) => Record<string, any>;
}
declare module "@deepseek-ai/dsh-bash-sandbox" {
  export const SandboxBashExecutor: Record<string, any> & (new (...args: any[]) => Record<string, any>);
}
declare module "@deepseek-ai/dsh-subprocess-local" {
  export const LocalSubprocessRuntime: new (...args: any[]) => Record<string, any>;
}
declare module "@deepseek-ai/*";
