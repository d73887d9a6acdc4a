# The plug-in, as a Python distribution beside the driver.
set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python)
set(about ${folder}/pytest_heddle-${PROJECT_VERSION}.dist-info)
configure_file(pytest_heddle.py ${folder}/pytest_heddle.py COPYONLY)
file(WRITE ${about}/METADATA
     "Metadata-Version: 2.1\nName: pytest-heddle\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${about}/entry_points.txt "[pytest11]\nheddle = pytest_heddle\n")
