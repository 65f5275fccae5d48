// Every Node process of a test script loads this file first. If the process is a test runner, it is made
// to write a report, to go on past a failure, and not to watch for changes.
'use strict'
const fs = require('fs')
const path = require('path')

const root = process.env.AGENTLS_TEST_ROOT
const reporters = path.join(__dirname, 'reporters.cjs')

// claim makes an empty report, which shows that a runner has started even if it crashes.
// Runners that this one starts belong to its tests, and are left alone.
function claim(extension) {
  delete process.env.AGENTLS_TEST_ROOT
  const inside = path.relative(root, process.cwd())
  const folder = path.join(__dirname, 'reports', inside.startsWith('..') || path.isAbsolute(inside) ? '' : inside)
  const report = path.join(folder, `${process.pid}-${Date.now()}${extension}`)
  fs.mkdirSync(folder, { recursive: true })
  fs.writeFileSync(report, '')
  process.env.AGENTLS_TEST_REPORT = report
  return report
}

const count = (args, flag) => args.filter((arg) => arg === flag || arg.startsWith(flag + '=')).length

// without drops flags, each with a value that is a number or a boolean.
function without(args, ...flags) {
  const named = (arg) => flags.includes(arg.split('=')[0])
  return args.filter((arg, i) => !named(arg) && !(i > 0 && flags.includes(args[i - 1]) && /^(\d+|true|false)$/.test(arg)))
}

// withFlags puts flags last, but before a "--".
function withFlags(args, ...flags) {
  const end = args.includes('--') ? args.indexOf('--') : args.length
  return [...args.slice(0, end), ...flags, ...args.slice(end)]
}

function jest(args) {
  args = without(args, '--watch', '--watchAll', '--bail', '-b')
  if (count(args, '--outputFile') > 0) return args
  return withFlags(without(args, '--json'), '--bail=0', '--json', `--outputFile=${claim('.json')}`)
}

function vitest(args) {
  args = without(args, '--watch', '-w', '--ui', '--bail', '--run')
  if (args[0] === 'watch' || args[0] === 'dev') args[0] = 'run'
  if (['bench', 'list', 'init'].includes(args[0]) || args.some((arg) => arg.startsWith('--outputFile'))) return args
  const shown = count(args, '--reporter') > 0 ? [] : ['--reporter=default']
  return withFlags(args, '--run', '--bail=0', ...shown, '--reporter=junit', `--outputFile.junit=${claim('.xml')}`)
}

function mocha(args) {
  claim('.json')
  process.env.AGENTLS_TEST_MOCHA = fs.realpathSync(process.argv[1])
  return withFlags(without(args, '--watch', '-w', '--bail', '-b'), '--no-bail', '--no-watch', '--reporter', reporters)
}

// Node has read its own flags by now, so it is started again with others.
function nodeTest() {
  claim('.json')
  const own = without(process.execArgv, '--watch')
  const all = [...own, ...(process.env.NODE_OPTIONS || '').split(/\s+/)]
  const flags = []
  if (count(all, '--test-reporter') === 0) flags.push('--test-reporter=spec')
  if (count(all, '--test-reporter-destination') === 0) flags.push('--test-reporter-destination=stdout')
  flags.push(`--test-reporter=${require('url').pathToFileURL(reporters)}`, '--test-reporter-destination=stderr')
  const args = [...own, ...flags, ...process.argv.slice(1)]
  process.exit(require('child_process').spawnSync(process.execPath, args, { stdio: 'inherit' }).status ?? 1)
}

if (root && require('worker_threads').isMainThread) {
  const program = path.basename(process.argv[1] || '').replace(/\.[cm]?js$/, '')
  const args = process.argv.slice(2)
  const adapt = new Map([
    ['jest', jest], ['vitest', vitest], ['mocha', mocha], ['_mocha', mocha],
    ['react-scripts', args[0] === 'test' && jest],
  ]).get(program)
  if (process.execArgv.includes('--test')) {
    if (process.allowedNodeEnvironmentFlags.has('--test-reporter')) nodeTest()
  } else if (adapt && /node_modules/.test(process.argv[1])) {
    process.argv.splice(2, args.length, ...adapt(args))
  }
}
