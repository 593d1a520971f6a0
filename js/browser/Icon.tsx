/** The two host generations share no icon, so we draw our own. */
const THUMB =
  'M4.75 7 7.5 1.75c1.25 0 2 .9 1.8 2.1L8.9 6.25h3.8c1 0 1.7.9 1.5 1.85l-1 4.6c-.2.9-.9 1.55-1.85 1.55h-6.6Zm-3 0h1v7.25h-1Z'

const PATHS = {
  positive: THUMB,
  negative: THUMB,
  note: 'm2.25 13.75.75-3.25 7.9-7.9a1.2 1.2 0 0 1 1.7 0l.8.8a1.2 1.2 0 0 1 0 1.7L5.5 13ZM9.5 4 12 6.5',
  search: 'M12 7.25a4.75 4.75 0 1 1-9.5 0 4.75 4.75 0 0 1 9.5 0Zm-1.3 3.45 3.05 3.05',
  download: 'M8 2.25v8m-3.25-3L8 10.5l3.25-3.25M2.5 11v2.75h11V11',
  again: 'M13.5 8a5.5 5.5 0 1 1-1.9-4.15L13.5 5.5m0-3.25V5.5h-3.25',
  close: 'm3.5 3.5 9 9m0-9-9 9',
  chevron: 'm4.5 6.25 3.5 3.5 3.5-3.5',
}

export type IconName = keyof typeof PATHS

export function Icon({ name, size = 16 }: { name: IconName; size?: number }) {
  return (
    <svg className="lf-icon" data-icon={name} width={size} height={size} viewBox="0 0 16 16" aria-hidden>
      <path d={PATHS[name]} />
    </svg>
  )
}
