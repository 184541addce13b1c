/** The {@code weft} command, with a class for each subcommand. Start at {@code Main}. */
@NullMarked
package dev.weft.cli;

import org.jspecify.annotations.NullMarked;
