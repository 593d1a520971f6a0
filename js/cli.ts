#!/usr/bin/env node
import { messageOf } from './errors'
import { addon } from './native'

try {
  process.exitCode = addon().runCli(process.argv.slice(2))
} catch (error) {
  console.error(`error: ${messageOf(error)}`)
  process.exitCode = 1
}
