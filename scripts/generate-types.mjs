/** The TypeScript types that Rust declares, in the form that this package's users get. */
import { execFileSync } from 'node:child_process'
import { format, resolveConfig } from 'prettier'
import * as ts from 'typescript/ast'
import * as factory from 'typescript/ast/factory'
import { API } from 'typescript/sync'

export const GENERATED = 'js/api/generated.ts'

const { SyntaxKind } = ts
const RUST_STRINGS = new Set(['Id', 'Text'])

/** Results are frozen, so all is read-only. A request's optional field may be `undefined`, and is `null` only to clear. */
function visit(original) {
  const node = ts.visitEachChild(original, visit)
  if (ts.isTypeAliasDeclaration(node) && RUST_STRINGS.has(node.name.text)) return undefined
  if (ts.isTypeReferenceNode(node) && RUST_STRINGS.has(node.typeName.text)) {
    return factory.createKeywordTypeNode(SyntaxKind.StringKeyword)
  }
  if (ts.isTypeReferenceNode(node) && node.typeName.text === 'Array') {
    return factory.createTypeReferenceNode(factory.createIdentifier('ReadonlyArray'), node.typeArguments)
  }
  if (!ts.isPropertySignatureDeclaration(node)) return node

  const parts = node.postfixToken && ts.isUnionTypeNode(node.type) ? [...node.type.types] : []
  const type =
    parts.pop()?.literal?.kind === SyntaxKind.NullKeyword
      ? factory.createUnionTypeNode([...parts, factory.createKeywordTypeNode(SyntaxKind.UndefinedKeyword)])
      : node.type
  const readonly = [factory.createToken(SyntaxKind.ReadonlyKeyword)]
  return factory.updatePropertySignatureDeclaration(node, readonly, node.name, node.postfixToken, type)
}

export async function generateTypes() {
  const declared = execFileSync('cargo', ['run', '--quiet', '--example', 'typescript'], { encoding: 'utf8' })
  using compiler = new API()
  using parsed = compiler.createSourceFile(GENERATED, declared)
  const printed = compiler.printer.printFile(visit(parsed.sourceFile))
  const text = `// Written by \`node scripts/build.mjs --declarations\` from the Rust types. Do not edit.\n\n${printed}`
  const oneLineDocs = text.replaceAll(/\/\*\*\n\s*\* (.*)\n\s*\*\//g, '/** $1 */')
  return format(oneLineDocs, { ...(await resolveConfig(GENERATED)), filepath: GENERATED })
}
