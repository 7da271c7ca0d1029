# What libcarya links. The installed package finds them again for the static library.

include("${CMAKE_CURRENT_LIST_DIR}/CaryaFind.cmake")

find_package(OpenMP REQUIRED COMPONENTS CXX GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)
carya_find_library(carya_amd LIBRARY amd HEADER amd.h REQUIRED)
carya_find_library(carya_camd LIBRARY camd HEADER camd.h REQUIRED)
carya_find_library(carya_colamd LIBRARY colamd HEADER colamd.h REQUIRED)
carya_find_library(carya_metis LIBRARY metis HEADER metis.h REQUIRED)
