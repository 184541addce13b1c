/** What all devices share: memory, streams, launches and faults, over a small back-end contract. */
@NullMarked
package dev.weft.internal.runtime;

import org.jspecify.annotations.NullMarked;
