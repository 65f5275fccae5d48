// Builds dist/: the extension, its chat view, the server for this platform, and the licences of what they hold.
import { execFileSync } from 'node:child_process';
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import lock from '../package-lock.json';

const bundled = { bundle: true, minify: true, target: 'es2022', logLevel: 'warning' } as const;
const server = process.platform === 'win32' ? 'agentls.exe' : 'agentls';

rmSync('dist', { recursive: true, force: true });
await build({ ...bundled, entryPoints: ['src/extension.ts'], outfile: 'dist/extension.cjs', platform: 'node', external: ['vscode'] });
await build({ ...bundled, entryPoints: ['src/webview/main.ts', 'src/webview/main.css'], outdir: 'dist/webview' });
execFileSync('make', ['-C', '..', 'build'], { stdio: 'inherit' });
copyFileSync(`../bin/${server}`, `dist/${server}`);

const packages = Object.entries(lock.packages).flatMap(([folder, entry]) => (folder && !('dev' in entry) ? [folder] : []));
writeFileSync('dist/NOTICES.txt', execFileSync('go', ['run', '../internal/release/notices', ...packages]));
