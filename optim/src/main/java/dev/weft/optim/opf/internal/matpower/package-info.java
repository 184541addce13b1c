/** A MATPOWER file: the small part of MATLAB that cases use, and the tables that it leaves. */
@NullMarked
package dev.weft.optim.opf.internal.matpower;

import org.jspecify.annotations.NullMarked;
