import { Icon } from '../Icon'
import { useText } from '../text'
import type { RatingRecord } from '../wire'

/** What another rater thinks of an answer. It cannot be changed here. */
export function Verdict({ record: { rater, rating, category, note } }: { record: RatingRecord }) {
  const { t } = useText()
  return (
    <p className="lf-verdict" data-verdict={rating}>
      <Icon name={rating} size={14} />
      <strong>{t('rater.verdict', { rater: rater ?? '', rating: t(`rating.${rating}`) })}</strong>{' '}
      {category && <span className="lf-tag">{t(`category.${category}`)}</span>} {note}
    </p>
  )
}
