#!/usr/bin/env node
import { addon } from './native'

process.exitCode = addon().runCli(process.argv.slice(2))
