(* Counts the program's steps, and calls recorder.h. *)

(* Unboxed, so that the collector never sees what a void function left in the register. *)
external start_recording : unit -> (int32[@unboxed]) = "none" "StartRecording" [@@noalloc]
external finish_recording : unit -> (int32[@unboxed]) = "none" "FinishRecording" [@@noalloc]
external read_clock : unit -> (int32[@unboxed]) = "none" "ReadClock" [@@noalloc]

let left = ref 1

let[@inline] tick () =
  decr left;
  if !left = 0 then left := Int32.to_int (read_clock ())

let record run =
  ignore (start_recording ());
  let result = run () in
  ignore (finish_recording ());
  result
