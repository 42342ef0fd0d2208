(* Marsaglia's xorshift, on 32 bits. *)

let state = ref 2463534242

let next () =
  let x = !state in
  let x = x lxor ((x lsl 13) land 0xFFFF_FFFF) in
  let x = x lxor (x lsr 17) in
  let x = x lxor ((x lsl 5) land 0xFFFF_FFFF) in
  state := x;
  x
