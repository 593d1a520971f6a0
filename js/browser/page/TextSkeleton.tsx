/** Holds the place of a question and its answer while they load. */
export function TextSkeleton() {
  return (
    <div className="lf-exchange" aria-hidden>
      <span className="lf-skeleton" />
      <span className="lf-skeleton" />
    </div>
  )
}
