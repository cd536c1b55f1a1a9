shardclock_tests(realms LABEL system LINK shardclock_member)
if(NOT TARGET realms_tests OR SHARDCLOCK_SANITIZE)
  return()
endif()
# A test for each section of the page, so that a new recipe fails until it has a check.
set(page ${PROJECT_SOURCE_DIR}/docs/programming/recipes.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(STRINGS ${page} headings REGEX "^## ")
list(TRANSFORM headings REPLACE "^## " "")
foreach(heading IN LISTS headings)
  string(MAKE_C_IDENTIFIER "${heading}" name)
  add_test(NAME Recipes.${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/recipes/run ${heading} $<TARGET_FILE:shardclock_command>
                   $<TARGET_FILE:shardclock_static> ${CMAKE_CXX_COMPILER}
                   ${PROJECT_BINARY_DIR}/tools/deploy/shardclock@.service)
  set_tests_properties(Recipes.${name} PROPERTIES LABELS system TIMEOUT 300)
endforeach()
