import { useText } from '../text'

export const cssShare = (share: number) => `${100 * share}%`

/** A share and its interval, as three cells of a row in `.lf-shares`. */
export function ShareBar({ share, low, high }: { share: number; low: number; high: number }) {
  const { t, percent } = useText()
  return (
    <>
      <span className="lf-share" aria-hidden>
        <span style={{ width: cssShare(share) }} />
        <span style={{ left: cssShare(low), width: cssShare(high - low) }} />
      </span>
      <strong>{percent(share)}</strong>
      <span className="lf-quiet">
        <span className="lf-unseen">{t('chart.interval')} </span>
        {percent(low)}–{percent(high)}
      </span>
    </>
  )
}
