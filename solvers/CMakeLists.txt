carya_add_part(
  device_choice.cpp solve.cpp
  batch/batch.cpp batch/joint.cpp
  direct/condition.cpp direct/damped_qr.cpp direct/device_matrix.cpp direct/driver.cpp
  direct/driver_solve.cpp direct/factorization.cpp direct/factors.cpp direct/pivots.cpp
  direct/refinement.cpp direct/second_qr.cpp
  dissection/dissection.cpp dissection/distances.cpp dissection/hierarchy.cpp dissection/leaf_order.cpp
  dissection/separator.cpp
  krylov/bicgstab.cpp krylov/cg.cpp krylov/gmres.cpp krylov/iterative.cpp krylov/minres.cpp krylov/operator.cpp
  krylov/phases.cpp krylov/preconditioner.cpp krylov/program.cpp krylov/restarts.cpp krylov/run.cpp krylov/steps.cpp
  ordering/amd.cpp ordering/choice.cpp ordering/graph.cpp ordering/metis.cpp ordering/rcm.cpp
  scaling/matching.cpp scaling/pairs.cpp
  symbolic/amalgamation.cpp symbolic/analysis.cpp symbolic/elimination.cpp symbolic/forest.cpp
  symbolic/front_tree.cpp symbolic/permute.cpp symbolic/reorder.cpp symbolic/repeat.cpp
  LINKS carya_amd::carya_amd carya_camd::carya_camd carya_colamd::carya_colamd carya_metis::carya_metis)
target_include_directories(carya_objects PRIVATE .)
