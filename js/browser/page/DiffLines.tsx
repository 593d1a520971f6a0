const LINE_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'gap' }

/** The lines of a unified diff. */
export function DiffLines({ lines }: { lines: readonly string[] }) {
  return (
    <pre className="lf-diff">
      {lines.map((line, index) => (
        <span key={index} data-line={LINE_KINDS[line.charAt(0)]}>
          {line === '@@' ? '⋯' : line}
        </span>
      ))}
    </pre>
  )
}
