package gcpseed

// result is what one step of the protocol leads to: an outcome, a failure, or
// another look at the secret.
type result struct {
	outcome Outcome
	err     error
	again   bool
}

var lookAgain = result{again: true}

func done(outcome Outcome) result { return result{outcome: outcome} }
func failed(err error) result     { return result{err: err} }

// unless returns r, or a failure if the work that led to it returned an error.
func (r result) unless(err error) result {
	if err != nil {
		return failed(err)
	}
	return r
}

// repeat takes steps until one ends the work.
func repeat(step func() result) (Outcome, error) {
	for {
		if r := step(); !r.again {
			return r.outcome, r.err
		}
	}
}
