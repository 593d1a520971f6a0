/** The TypeScript types that Rust declares, in the form that this package's users get. */
import { execFileSync } from 'node:child_process'
import { format, resolveConfig } from 'prettier'
import ts from 'typescript'

export const GENERATED = 'js/api/generated.ts'

const { factory, SyntaxKind } = ts
const RUST_STRINGS = new Set(['Id', 'Text'])

/** Results are frozen, so all is read-only. A request's optional field may be `undefined`, and is `null` only to clear. */
function visit(original) {
  const node = ts.visitEachChild(original, visit, undefined)
  if (ts.isTypeAliasDeclaration(node) && RUST_STRINGS.has(node.name.text)) return undefined
  if (ts.isTypeReferenceNode(node) && RUST_STRINGS.has(node.typeName.text)) {
    return factory.createKeywordTypeNode(SyntaxKind.StringKeyword)
  }
  if (ts.isTypeReferenceNode(node) && node.typeName.text === 'Array') {
    return factory.createTypeReferenceNode('ReadonlyArray', node.typeArguments)
  }
  if (!ts.isPropertySignature(node)) return node

  const parts = node.questionToken && ts.isUnionTypeNode(node.type) ? [...node.type.types] : []
  const type =
    parts.pop()?.literal?.kind === SyntaxKind.NullKeyword
      ? factory.createUnionTypeNode([...parts, factory.createKeywordTypeNode(SyntaxKind.UndefinedKeyword)])
      : node.type
  const readonly = [factory.createModifier(SyntaxKind.ReadonlyKeyword)]
  return factory.updatePropertySignature(node, readonly, node.name, node.questionToken, type)
}

export async function generateTypes() {
  const declared = execFileSync('cargo', ['run', '--quiet', '--example', 'typescript'], { encoding: 'utf8' })
  const source = ts.createSourceFile(GENERATED, declared, ts.ScriptTarget.Latest, true)
  const printed = ts.createPrinter().printFile(visit(source))
  const text = `// Written by \`node scripts/build.mjs --declarations\` from the Rust types. Do not edit.\n\n${printed}`
  const oneLineDocs = text.replaceAll(/\/\*\*\n\s*\* (.*)\n\s*\*\//g, '/** $1 */')
  return format(oneLineDocs, { ...(await resolveConfig(GENERATED)), filepath: GENERATED })
}
