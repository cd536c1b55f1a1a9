package com.shardclock;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** A referee's evidence about one input. */
public enum Finding {
    /** The claim is before the previous one. */
    WENT_BACK(0x0001),
    /** The claim is well before a server time that the player had seen. */
    BEFORE_ECHO(0x0002),
    /** The claim is well after its own arrival. */
    FAST_CLOCK(0x0100),
    /** Shots keep arriving older than the inputs around them. */
    OLD_SHOTS(0x0200);

    private static final int BROKEN_RULES = 0x00ff;
    private static final Finding[] ALL = values();
    /** Every combination, made ahead so that a tick allocates none. Bit n of an index stands for the nth finding. */
    private static final List<Set<Finding>> SETS = allSets();

    private final int bit;

    Finding(int bit) {
        this.bit = bit;
    }

    /** Returns true if the SDK's client never causes it, and false if an honest player is only very unlikely to. */
    public boolean isBrokenRule() {
        return (bit & BROKEN_RULES) != 0;
    }

    int bit() {
        return bit;
    }

    static Set<Finding> ofBits(int bits) {
        int index = 0;
        for (Finding finding : ALL) {
            if ((bits & finding.bit) != 0) {
                index |= 1 << finding.ordinal();
            }
        }
        return SETS.get(index);
    }

    private static List<Set<Finding>> allSets() {
        List<Set<Finding>> sets = new ArrayList<>(List.of(Collections.emptySet()));
        for (Finding finding : ALL) {
            for (Set<Finding> without : List.copyOf(sets)) {
                Set<Finding> with = EnumSet.of(finding);
                with.addAll(without);
                sets.add(Collections.unmodifiableSet(with));
            }
        }
        return sets;
    }
}
