(* Runs one workload and prints its checksum. Each module is a port of a file in bench/workloads.
   Inline records stand for nullable pointers, so that the ports allocate no option boxes. *)

let () =
  let run =
    match Sys.argv with
    | [| _; "trees" |] -> Trees.run
    | [| _; "gcbench" |] -> Gcbench.run
    | [| _; "splay" |] -> Splay.run
    | [| _; "cache" |] -> Cache.run
    | [| _; "tables" |] -> Tables.run
    | [| _; "phases" |] -> Phases.run
    | _ -> invalid_arg "expected the name of one workload"
  in
  Printf.printf "checksum=%d\n" (run ())
