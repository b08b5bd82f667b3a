/** Written by the build. */
declare module "#lapis-binary" {
  export const base64: string;
}
