declare module '*.css' {
  const text: string
  export default text
}

/** The host supplies this module. Declared here is what we use of it, as both generations have it. */
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, InputHTMLAttributes, ReactElement, ReactNode } from 'react'

  export function Button(
    props: ButtonHTMLAttributes<HTMLButtonElement> & {
      variant?: 'ghost' | 'outline' | 'primary'
      size?: 'sm' | 'md'
      icon?: ReactNode
    },
  ): ReactElement
  export function Input(props: InputHTMLAttributes<HTMLInputElement> & { icon?: ReactNode }): ReactElement
  export function Tooltip(props: { label: string; side: 'bottom'; children: ReactElement }): ReactElement
}
