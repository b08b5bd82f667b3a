/** Written by the build. */
declare module "#lapis-binary" {
  export const packed: import("../../core/unpack.js").Packed;
}
