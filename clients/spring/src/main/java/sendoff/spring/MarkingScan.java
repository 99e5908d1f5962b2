package sendoff.spring;

import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.AnnotatedBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.ClassPathScanningCandidateComponentProvider;
import org.springframework.core.type.filter.AnnotationTypeFilter;
import org.springframework.util.ClassUtils;

/** Checks the {@link Outbox} annotations in the application's packages as it starts. */
record MarkingScan(ApplicationContext spring) implements SmartInitializingSingleton {
    @Override
    public void afterSingletonsInstantiated() {
        var beans = spring.getAutowireCapableBeanFactory();
        if (!AutoConfigurationPackages.has(beans)) {
            return;
        }
        var scanner = new ClassPathScanningCandidateComponentProvider(false, spring.getEnvironment()) {
            /** Interfaces, abstract classes and inner classes count too. */
            @Override
            protected boolean isCandidateComponent(AnnotatedBeanDefinition definition) {
                return true;
            }
        };
        scanner.setResourceLoader(spring);
        scanner.addIncludeFilter(new AnnotationTypeFilter(Outbox.class));
        for (var name : AutoConfigurationPackages.get(beans)) {
            for (var found : scanner.findCandidateComponents(name)) {
                Marking.check(ClassUtils.resolveClassName(found.getBeanClassName(), spring.getClassLoader()));
            }
        }
    }
}
