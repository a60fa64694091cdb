package unmarshal

import "unsafe"

// members is the keys that have been seen in objects for one type of struct.
//
// A writer puts the same bytes before each value in record after record. So a plan
// remembers which of these leads has followed which, and has only to compare where it
// would otherwise scan a key, hash it and look it up:
//
//	{"id":  7  ,"kind":  "view"  , "Tags" :  []  }
//	└lead┘     └─lead─┘          └──lead──┘
type members struct {
	start  member // is followed by the first
	byLead map[string]*member
	size   int
}

// A member is a key as it was written, and what is to be done with its value.
type member struct {
	words, masks [2]uint64 // of a short lead; otherwise they match nothing
	lead         string
	next         *member // that has followed it last
	target
}

const (
	shortLead = 16
	// maxLearned bounds the memory of members, where keys are data and never the same.
	maxLearned = 1 << 20
)

// nobody is expected until there is a better guess.
var nobody = &member{words: [2]uint64{1}}

func (m *member) startsWith(low, high uint64) bool {
	return low&m.masks[0] == m.words[0] && high&m.masks[1] == m.words[1]
}

func (ms *members) forget() {
	*ms = members{start: member{next: nobody}, byLead: map[string]*member{}}
}

func (ms *members) learn(lead string, t target) *member {
	if ms.size > maxLearned {
		ms.forget()
	}
	m := &member{words: nobody.words, lead: lead, next: nobody, target: t}
	if len(lead) <= shortLead {
		m.words = [2]uint64{}
		for i := range len(lead) {
			m.words[i/8] |= uint64(lead[i]) << (i % 8 * 8)
			m.masks[i/8] |= 0xff << (i % 8 * 8)
		}
	}
	ms.byLead[lead] = m
	ms.size += int(unsafe.Sizeof(*m)) + len(lead)
	return m
}
