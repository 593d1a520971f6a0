#!/usr/bin/env node
import { messageOf } from './api/errors'
import { addon } from './api/native'

try {
  process.exitCode = addon().runCli(process.argv.slice(2))
} catch (error) {
  console.error(`error: ${messageOf(error)}`)
  process.exitCode = 1
}
