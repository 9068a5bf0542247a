//! Chooses how every function passes its buffers.

mod choice;
