import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

const LONG_TESTS = "test/**/*.long.test.ts";

export default defineConfig({
  resolve: {
    alias: [
      // The debug core checks its assertions. The command line, examples and browser tests run the release build.
      { find: "#core-binary", replacement: path("build/core-debug.js") },
      { find: "#lapis-binary", replacement: path("build/lapis-debug.js") },
      { find: /^taskfit$/, replacement: path("bindings/index.ts") },
      { find: "taskfit/bullmq", replacement: path("apps/bullmq/index.ts") },
      { find: /^taskfit\/(ray|scaler|lapis|dask)$/, replacement: path("bindings/compat/$1/index.ts") },
    ],
  },
  test: {
    // The default leaves one core idle, which is half of a small machine.
    maxWorkers: "100%",
    testTimeout: 300_000,
    hookTimeout: 300_000,
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: [LONG_TESTS, "test/browser/**", "test/package/**", "test/hosts-real/**"],
          // Files share a process, so that the library is loaded and compiled once. Each must undo what it patches.
          isolate: false,
          // Node reads these certificates at every start, which can double the cost of a test that runs the command.
          env: { NODE_EXTRA_CA_CERTS: "" },
        },
      },
      { extends: true, test: { name: "long", include: [LONG_TESTS] } },
      { extends: true, test: { name: "browser", include: ["test/browser/*.test.ts"] } },
      { extends: true, test: { name: "package", include: ["test/package/*.test.ts"] } },
      // Each file starts real servers, so they take turns.
      { extends: true, test: { name: "hosts", include: ["test/hosts-real/*.test.ts"], fileParallelism: false } },
    ],
  },
});
