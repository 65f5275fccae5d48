// Reporters for node:test and Mocha, which write the JSON of Jest. Node's own JUnit report does not say
// which file a test is in, and Mocha's would take the place of the readable output.
'use strict'
const fs = require('fs')

const files = new Map()

function fileNamed(name = '') {
  if (name.startsWith('file:')) name = require('url').fileURLToPath(name)
  if (!files.has(name)) files.set(name, { name, status: 'passed', message: '', assertionResults: [] })
  return files.get(name)
}

function add(file, titles, status, error) {
  const failureMessages = status === 'failed' ? [String(error?.stack ?? error)] : []
  fileNamed(file).assertionResults.push({ ancestorTitles: titles.slice(0, -1), title: titles.at(-1), status, failureMessages })
}

const save = () => fs.writeFileSync(process.env.AGENTLS_TEST_REPORT, JSON.stringify({ testResults: [...files.values()] }))

async function* nodeTest(events) {
  const titles = []
  let lastNesting = 0
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name)
    if (type === 'test:stderr') {
      const file = fileNamed(data.file)
      if (file.message.length < 1e5) file.message += data.message
    }
    if (type !== 'test:pass' && type !== 'test:fail') continue
    const error = data.details?.error
    const isParent = lastNesting > data.nesting || data.details?.type === 'suite'
    lastNesting = data.nesting
    const names = [...titles.slice(0, data.nesting), data.name]
    if (data.nesting === 0 && data.file && require('path').resolve(data.name) === fileNamed(data.file).name) {
      // The file stands for its tests if it has none, or fails outside them.
      if (error) fileNamed(data.file).status = 'failed'
      else if (!isParent) add(data.file, ['(file)'], 'passed')
    } else if (data.skip !== undefined || data.todo !== undefined) {
      add(data.file, names, 'pending')
    } else if (error && error.failureType !== 'subtestsFailed') {
      add(data.file, names, 'failed', error.cause ?? error)
    } else if (!isParent) {
      add(data.file, names, 'passed')
    }
  }
  save()
}

function mocha(runner, options) {
  const { Spec } = require('module').createRequire(process.env.AGENTLS_TEST_MOCHA)('..').reporters
  new Spec(runner, options)
  const note = (status) => (test, error) => add(test.file ?? test.parent?.file, test.titlePath(), status, error)
  runner.on('pass', note('passed')).on('fail', note('failed')).on('pending', note('pending')).once('end', save)
}

// Both runners take the module itself for the reporter.
module.exports = process.env.AGENTLS_TEST_MOCHA ? mocha : nodeTest
