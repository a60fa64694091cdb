package unmarshal

import (
	"cmp"
	"unsafe"
)

// members is the keys that have been seen in objects for one type of struct.
//
// A writer puts the same bytes before each value in record after record. So a plan
// remembers which of these leads has followed which, and has only to compare where it
// would otherwise scan a key, hash it and look it up:
//
//	{"id":  7  ,"kind":  "view"  , "Tags" :  []  }
//	└lead┘     └─lead─┘          └──lead──┘
type members struct {
	start    member // is followed by the first
	byLead   map[string]*member
	learned  *int   // bytes of all members in the decoder
	stranger member // stands for any key once no more are learned
	misses   int    // of guesses, lately
}

// A member is a key as it was written, and what is to be done with its value.
type member struct {
	words, masks [2]uint64 // of a short lead; otherwise they match nothing
	lead         string
	next         *member // that has followed it last
	target
	within *structPlan // of no fields, if it is skipped and was an object
}

const (
	shortLead = 16
	// maxLearned bounds the memory of members, where keys are data and never the same.
	maxLearned = 1 << 20
)

// nobody is expected until there is a better guess.
var nobody = &member{words: [2]uint64{1}}

func newMembers(learned *int) members {
	return members{start: member{next: nobody}, byLead: map[string]*member{}, learned: learned}
}

func (m *member) startsWith(low, high uint64) bool {
	return low&m.masks[0] == m.words[0] && high&m.masks[1] == m.words[1]
}

// areErratic is asked once for each object. It holds while guesses mostly cost more than they save.
func (ms *members) areErratic() bool {
	const affordable, patience = 2, 1 << 10
	ms.misses = max(0, ms.misses-affordable)
	return ms.misses > patience
}

func (ms *members) learn(lead []byte, t target, isObject bool) *member {
	size := int(unsafe.Sizeof(member{})) + len(lead)
	if *ms.learned+size > maxLearned {
		ms.stranger.target, ms.stranger.next = t, cmp.Or(ms.stranger.next, nobody)
		return &ms.stranger
	}
	m := &member{words: nobody.words, lead: string(lead), next: nobody, target: t}
	if len(lead) <= shortLead {
		m.words = [2]uint64{}
		for i, b := range lead {
			m.words[i/8] |= uint64(b) << (i % 8 * 8)
			m.masks[i/8] |= 0xff << (i % 8 * 8)
		}
	}
	if isObject && t.decode == nil {
		m.within, size = &structPlan{members: newMembers(ms.learned)}, size+int(unsafe.Sizeof(structPlan{}))
	}
	ms.byLead[m.lead], *ms.learned = m, *ms.learned+size
	return m
}
