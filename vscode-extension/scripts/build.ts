// Builds dist/: the extension, its chat view, and the server for this platform.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import manifest from '../package.json';

const bundled = { bundle: true, minify: true, target: 'es2022', logLevel: 'warning' } as const;

rmSync('dist', { recursive: true, force: true });
await build({ ...bundled, entryPoints: ['src/extension.ts'], outfile: 'dist/extension.cjs', platform: 'node', external: ['vscode'] });
await build({ ...bundled, entryPoints: ['src/webview/main.ts', 'src/webview/main.css'], outdir: 'dist/webview' });
execFileSync('go', ['build', '-ldflags', `-s -w -X main.version=v${manifest.version}`, '-o', 'dist/', '../cmd/agentls'], { stdio: 'inherit' });
